import { expect, test } from '@playwright/test';
import { count, press } from './counter';

test('REQ-2: count up and then down', async ({ page }) => {
  await page.goto('/');
  await press(page, 'Increment', 'Increment', 'Increment');
  await expect(count(page)).toHaveText('3');
  await press(page, 'Decrement');
  await expect(count(page)).toHaveText('2');
});

test('REQ-2: go below zero', async ({ page }) => {
  await page.goto('/');
  await press(page, 'Decrement', 'Decrement');
  await expect(count(page)).toHaveText('-2');
});
