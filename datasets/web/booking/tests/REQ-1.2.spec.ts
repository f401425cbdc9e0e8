import { test } from '@playwright/test';
import { isGuest, newAccount, newMember, register, says, submit } from './site';

test('REQ-1.2: refuse invalid values', async ({ page }) => {
  await register(page, { ...newAccount(), Name: '' });
  await says(page, 'Enter your name.');
  await submit(page, 'Create account', { ...newAccount(), Email: 'example.com' });
  await says(page, 'Enter a valid email.');
  await submit(page, 'Create account', { ...newAccount(), Password: '1234567' });
  await says(page, 'Use at least 8 characters.');
  await isGuest(page);
});

test('REQ-1.2: refuse an email that is taken', async ({ page, browser, baseURL }) => {
  const other = await browser.newPage({ baseURL });
  const { Email } = await newMember(other);
  await other.close();
  await register(page, { ...newAccount(), Email: Email.toUpperCase() });
  await says(page, 'That email is already registered.');
  await isGuest(page);
});
