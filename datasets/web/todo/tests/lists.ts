import { randomBytes } from 'node:crypto';
import { expect, type Locator, type Page } from '@playwright/test';

export const press = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true }).click();
export const field = (page: Page, name: string) => page.getByRole('textbox', { name, exact: true });
export const says = (page: Page, text: string) => expect(page.getByText(text, { exact: true })).toBeVisible();
export const checkbox = (within: Page | Locator, name: string) => within.getByRole('checkbox', { name, exact: true });

const items = (page: Page) => page.getByRole('list', { name: 'Items', exact: true }).getByRole('listitem');
export const item = (page: Page, text: string) => items(page).filter({ has: checkbox(page, text) });

export async function open(page: Page, name: string) {
  await page.goto('/');
  await field(page, 'List name').fill(name);
  await press(page, 'Open list');
}

export async function add(page: Page, text: string) {
  await field(page, 'New item').fill(text);
  await press(page, 'Add');
}

/** The server is never reset, so each test has a list of its own. */
export async function newList(page: Page, ...texts: string[]) {
  const name = `list ${randomBytes(6).toString('hex')}`;
  await open(page, name);
  for (const text of texts) {
    await add(page, text);
    await expect(item(page, text)).toBeVisible();
    await expect(field(page, 'New item')).toHaveValue('');
  }
  return name;
}

export async function lists(page: Page, ...texts: string[]) {
  await expect(items(page)).toHaveCount(texts.length);
  for (const [place, text] of texts.entries()) await expect(checkbox(items(page).nth(place), text)).toBeVisible();
}

export async function toggle(page: Page, text: string, left: number) {
  await checkbox(page, text).click();
  await expect(page.getByTestId('remaining')).toHaveText(new RegExp(`^\\s*${left} `));
}
