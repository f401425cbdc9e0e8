import { expect, test } from '@playwright/test';
import { field, item, lists, newList, press } from './lists';

test('REQ-2.2: save a new text', async ({ page }) => {
  await newList(page, 'Milk', 'Bread');
  await press(item(page, 'Milk'), 'Edit');
  await expect(field(page, 'Item text')).toHaveValue('Milk');
  await field(page, 'Item text').fill('Cream');
  await press(page, 'Save');
  await lists(page, 'Cream', 'Bread');
  await page.reload();
  await lists(page, 'Cream', 'Bread');
});

test('REQ-2.2: cancel an edit', async ({ page }) => {
  await newList(page, 'Milk');
  await press(item(page, 'Milk'), 'Edit');
  await field(page, 'Item text').fill('Cream');
  await press(page, 'Cancel');
  await lists(page, 'Milk');
  await page.reload();
  await lists(page, 'Milk');
});
