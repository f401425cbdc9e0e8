import { test } from '@playwright/test';
import { lists, newList, open } from './lists';

test("REQ-1.4: see another visitor's items", async ({ page, browser, baseURL }) => {
  const name = await newList(page, 'Milk');
  const other = await browser.newPage({ baseURL });
  await open(other, name.toUpperCase());
  await lists(other, 'Milk');
  await other.close();
});

test('REQ-1.4: keep lists apart', async ({ page }) => {
  await newList(page, 'Milk');
  await newList(page, 'Nails');
  await lists(page, 'Nails');
});
