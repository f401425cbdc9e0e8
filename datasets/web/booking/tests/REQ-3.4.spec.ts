import { test } from '@playwright/test';
import { book, newDate, newMember, request, says } from './site';

test('REQ-3.4: refuse an overlap', async ({ page, browser, baseURL }) => {
  const date = newDate('03-04');
  const other = await browser.newPage({ baseURL });
  await newMember(other);
  await book(other, 'Birch', date, 10, 12);
  await other.close();
  await newMember(page);
  await request(page, 'Birch', date, 11, 13);
  await says(page, 'That time is taken.');
  await request(page, 'Birch', date, 9, 14);
  await says(page, 'That time is taken.');
});

test('REQ-3.4: allow what does not overlap', async ({ page }) => {
  const date = newDate('03-05');
  await newMember(page);
  await book(page, 'Birch', date, 10, 12);
  await book(page, 'Birch', date, 12, 13);
  await book(page, 'Cedar', date, 10, 12);
});
