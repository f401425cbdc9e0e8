import { expect, test } from '@playwright/test';
import { item, lists, newList } from './lists';

test('REQ-1.2: add two items', async ({ page }) => {
  await newList(page, 'Milk', 'Bread');
  await lists(page, 'Milk', 'Bread');
});

test('REQ-1.2: keep markup as text', async ({ page }) => {
  await newList(page, '<b>Jam</b> &amp; tea');
  await expect(item(page, '<b>Jam</b> &amp; tea')).toContainText('<b>Jam</b> &amp; tea');
});
