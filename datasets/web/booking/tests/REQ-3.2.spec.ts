import { expect, test } from '@playwright/test';
import { openRoom } from './site';

test('REQ-3.2: open a room as a guest', async ({ page }) => {
  await page.goto('/');
  await openRoom(page, 'Birch');
  await expect(page.locator('body')).toContainText('Sign in to book this room.', { useInnerText: true });
  await expect(page.getByRole('button', { name: 'Book', exact: true })).toBeHidden();
});
