import { expect, test } from '@playwright/test';
import { menuLink, newMember } from './site';

test('REQ-1.1: create an account', async ({ page }) => {
  await newMember(page);
  await expect(menuLink(page, 'Register')).toBeHidden();
});
