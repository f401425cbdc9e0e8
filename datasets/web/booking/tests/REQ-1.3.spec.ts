import { test } from '@playwright/test';
import { isGuest, isMember, newAccount, newMember, says, signIn } from './site';

test('REQ-1.3: sign in from another browser', async ({ page, browser, baseURL }) => {
  const other = await browser.newPage({ baseURL });
  const { Name, Email, Password } = await newMember(other);
  await other.close();
  await signIn(page, Email, Password);
  await isMember(page, Name);
});

test('REQ-1.3: refuse wrong credentials', async ({ page, browser, baseURL }) => {
  const other = await browser.newPage({ baseURL });
  const { Email, Password } = await newMember(other);
  await other.close();
  await signIn(page, Email, `not ${Password}`);
  await says(page, 'Wrong email or password.');
  await signIn(page, newAccount().Email, Password);
  await says(page, 'Wrong email or password.');
  await isGuest(page);
});
