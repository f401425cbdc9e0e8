import { test } from '@playwright/test';
import { lists, newList, press, toggle } from './lists';

test('REQ-3.2: clear two of three', async ({ page }) => {
  await newList(page, 'Milk', 'Bread', 'Eggs');
  await toggle(page, 'Milk', 2);
  await toggle(page, 'Eggs', 1);
  await press(page, 'Clear done');
  await lists(page, 'Bread');
  await page.reload();
  await lists(page, 'Bread');
});
