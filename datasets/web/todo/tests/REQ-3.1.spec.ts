import { test } from '@playwright/test';
import { lists, newList, press, toggle } from './lists';

test('REQ-3.1: switch between the filters', async ({ page }) => {
  await newList(page, 'Milk', 'Bread', 'Eggs');
  await toggle(page, 'Bread', 2);
  await press(page, 'Active');
  await lists(page, 'Milk', 'Eggs');
  await press(page, 'Done');
  await lists(page, 'Bread');
  await press(page, 'All');
  await lists(page, 'Milk', 'Bread', 'Eggs');
});
