import { test } from '@playwright/test';
import { isGuest, isMember, newMember, press } from './site';

test('REQ-1.4: sign out for good', async ({ page }) => {
  const { Name } = await newMember(page);
  await page.reload();
  await isMember(page, Name);
  await press(page.getByRole('navigation'), 'Sign out');
  await isGuest(page);
  await page.reload({ waitUntil: 'networkidle' }); // A page may look like a guest's until it has asked the server.
  await isGuest(page);
});
