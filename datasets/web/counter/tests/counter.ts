import type { Page } from '@playwright/test';

export const count = (page: Page) => page.getByTestId('count');

export async function press(page: Page, ...names: string[]) {
  for (const name of names) await page.getByRole('button', { name, exact: true }).click();
}
