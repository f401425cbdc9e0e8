import { expect, test } from '@playwright/test';
import { entries, lists, says, submit } from './site';

test('REQ-2.2: find the rooms that are large enough', async ({ page }) => {
  await page.goto('/');
  await submit(page, 'Search', { 'Minimum seats': 8 });
  await lists(page, 'Rooms', 'Birch', 'Cedar');
});

test('REQ-2.2: find none', async ({ page }) => {
  await page.goto('/');
  await submit(page, 'Search', { 'Minimum seats': 21 });
  await says(page, 'No room is that large.');
  await expect(entries(page, 'Rooms')).toHaveCount(0);
});
