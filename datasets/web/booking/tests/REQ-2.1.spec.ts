import { expect, test } from '@playwright/test';
import { lists, menuLink, openRoom } from './site';

test('REQ-2.1: browse the rooms', async ({ page }) => {
  await page.goto('/');
  await lists(page, 'Rooms', 'Aspen', 'Birch', 'Cedar');
  await lists(page, 'Rooms', '4 seats', '8 seats', '20 seats');
  await openRoom(page, 'Birch');
  await expect(page.getByRole('heading', { name: 'Birch', exact: true })).toBeVisible();
  await menuLink(page, 'Rooms').click();
  await lists(page, 'Rooms', 'Aspen', 'Birch', 'Cedar');
});
