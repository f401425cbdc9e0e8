import { test } from '@playwright/test';
import { item, lists, newList, press } from './lists';

test('REQ-2.3: delete one of three', async ({ page }) => {
  await newList(page, 'Milk', 'Bread', 'Eggs');
  await press(item(page, 'Bread'), 'Delete');
  await lists(page, 'Milk', 'Eggs');
  await page.reload();
  await lists(page, 'Milk', 'Eggs');
});
