import { test } from '@playwright/test';
import { newDate, newMember, request, says } from './site';

test('REQ-3.1: book a whole day', async ({ page }) => {
  const date = newDate('03-01');
  await newMember(page);
  await request(page, 'Birch', date, 8, 18, 8);
  await says(page, `Booked Birch on ${date} from 8:00 to 18:00.`);
});
