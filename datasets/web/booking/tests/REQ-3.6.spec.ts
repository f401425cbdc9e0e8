import { test } from '@playwright/test';
import { book, entries, lists, menuLink, newDate, newMember, press } from './site';

test('REQ-3.6: cancel one of two', async ({ page }) => {
  const date = newDate('03-08');
  await newMember(page);
  const cancelled = await book(page, 'Aspen', date, 9, 10);
  const kept = await book(page, 'Aspen', date, 14, 15);
  await menuLink(page, 'My bookings').click();
  await press(entries(page, 'Bookings').filter({ hasText: cancelled }), 'Cancel');
  await lists(page, 'Bookings', kept);
  await book(page, 'Aspen', date, 9, 10);
});
