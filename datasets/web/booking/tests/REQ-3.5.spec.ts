import { expect, test } from '@playwright/test';
import { book, entries, lists, menuLink, newDate, newMember, says } from './site';

test('REQ-3.5: list them in order', async ({ page }) => {
  const date = newDate('03-06');
  await newMember(page);
  const afternoon = await book(page, 'Aspen', date, 14, 15);
  const morning = await book(page, 'Cedar', date, 9, 10);
  await menuLink(page, 'My bookings').click();
  await lists(page, 'Bookings', morning, afternoon);
});

test('REQ-3.5: hide those of others', async ({ page, browser, baseURL }) => {
  const other = await browser.newPage({ baseURL });
  await newMember(other);
  await book(other, 'Aspen', newDate('03-07'), 9, 10);
  await other.close();
  await newMember(page);
  await menuLink(page, 'My bookings').click();
  await says(page, 'You have no bookings.');
  await expect(entries(page, 'Bookings')).toHaveCount(0);
});
