import { test } from '@playwright/test';
import { newDate, newMember, request, says, submit } from './site';

test('REQ-3.3: refuse a bad date or bad hours', async ({ page }) => {
  const date = newDate('03-02');
  await newMember(page);
  await request(page, 'Birch', newDate('02-30'), 9, 10);
  await says(page, 'Enter a real date.');
  await submit(page, 'Book', { Date: date, From: 7, To: 10, People: 2 });
  await says(page, 'Choose whole hours from 8 to 18.');
  await submit(page, 'Book', { Date: date, From: 10, To: 10, People: 2 });
  await says(page, 'The end must be after the start.');
  await submit(page, 'Book', { Date: date, From: 10, To: 19, People: 2 });
  await says(page, 'Choose whole hours from 8 to 18.');
});

test('REQ-3.3: refuse too many people', async ({ page }) => {
  await newMember(page);
  await request(page, 'Aspen', newDate('03-03'), 9, 10, 5);
  await says(page, 'This room is for 1 to 4 people.');
});
