import { expect, test } from '@playwright/test';
import { checkbox, newList, toggle } from './lists';

test('REQ-2.1: tick and untick', async ({ page }) => {
  await newList(page, 'Milk', 'Bread');
  await toggle(page, 'Milk', 1);
  await page.reload();
  await expect(checkbox(page, 'Milk')).toBeChecked();
  await expect(checkbox(page, 'Bread')).not.toBeChecked();
  await expect(page.getByTestId('remaining')).toHaveText('1 item left');
  await toggle(page, 'Milk', 2);
  await expect(page.getByTestId('remaining')).toHaveText('2 items left');
});
