import { expect, test } from '@playwright/test';
import { newList, open, says } from './lists';

test('REQ-1.1: open a new list', async ({ page }) => {
  const name = await newList(page);
  await expect(page.getByRole('heading', { name, exact: true })).toBeVisible();
  await says(page, 'Nothing to do yet.');
});

test('REQ-1.1: refuse a blank name', async ({ page }) => {
  await open(page, '   ');
  await says(page, 'Enter a list name.');
});
