import { expect, test } from '@playwright/test';
import { count } from './counter';

test('REQ-1: start at zero', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByRole('heading', { name: 'Counter', exact: true })).toBeVisible();
  await expect(count(page)).toHaveText('0');
});
