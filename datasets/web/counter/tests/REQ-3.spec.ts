import { expect, test } from '@playwright/test';
import { count, press } from './counter';

test('REQ-3: reset a changed count', async ({ page }) => {
  await page.goto('/');
  await press(page, 'Increment', 'Increment');
  await expect(count(page)).toHaveText('2');
  await press(page, 'Reset');
  await expect(count(page)).toHaveText('0');
  await press(page, 'Increment');
  await expect(count(page)).toHaveText('1');
});
