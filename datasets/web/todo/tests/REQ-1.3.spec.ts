import { test } from '@playwright/test';
import { add, lists, newList, says } from './lists';

test('REQ-1.3: refuse a blank item', async ({ page }) => {
  await newList(page, 'Milk');
  await add(page, '   ');
  await says(page, 'Enter an item.');
  await lists(page, 'Milk');
});

test('REQ-1.3: refuse a repeated item', async ({ page }) => {
  await newList(page, 'Milk');
  await add(page, 'MILK');
  await says(page, 'That item is already on the list.');
  await lists(page, 'Milk');
});
