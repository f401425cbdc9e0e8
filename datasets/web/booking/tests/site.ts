import { randomBytes, randomInt } from 'node:crypto';
import { expect, type Locator, type Page } from '@playwright/test';

export const press = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true }).click();
export const says = (within: Page | Locator, text: string) => expect(within.getByText(text, { exact: true })).toBeVisible();
export const menuLink = (page: Page, name: string) => page.getByRole('navigation').getByRole('link', { name, exact: true });
export const entries = (page: Page, name: string) => page.getByRole('list', { name, exact: true }).getByRole('listitem');

export const isMember = (page: Page, name: string) => expect(page.getByRole('navigation')).toContainText(`Signed in as ${name}`);

export async function isGuest(page: Page) {
  await expect(menuLink(page, 'Sign in')).toBeVisible();
  await expect(page.getByRole('navigation')).not.toContainText('Signed in as');
}

/** The server is never reset, so each test has accounts of its own, and a day of the year of its own. */
export function newAccount() {
  const id = randomBytes(6).toString('hex');
  return { Name: `Member ${id}`, Email: `${id}@example.com`, Password: id.slice(0, 8) };
}
export const newDate = (day: string) => `${randomInt(2100, 3000)}-${day}`;

/** It waits for the button first, since the page before may have fields of the same names. */
export async function submit(page: Page, button: string, values: Record<string, string | number>) {
  await expect(page.getByRole('button', { name: button, exact: true })).toBeVisible();
  for (const [label, value] of Object.entries(values)) await page.getByLabel(label, { exact: true }).fill(String(value));
  await press(page, button);
}

export async function register(page: Page, account: Record<string, string>) {
  await page.goto('/');
  await menuLink(page, 'Register').click();
  await submit(page, 'Create account', account);
}

export async function signIn(page: Page, Email: string, Password: string) {
  await page.goto('/');
  await menuLink(page, 'Sign in').click();
  await submit(page, 'Sign in', { Email, Password });
}

export async function newMember(page: Page) {
  const account = newAccount();
  await register(page, account);
  await isMember(page, account.Name);
  return account;
}

export async function openRoom(page: Page, name: string) {
  await menuLink(page, 'Rooms').click();
  await entries(page, 'Rooms').getByRole('link', { name, exact: true }).click();
}

export async function request(page: Page, room: string, date: string, From: number, To: number, People = 2) {
  await openRoom(page, room);
  await submit(page, 'Book', { Date: date, From, To, People });
}

/** Returns the booking's summary. */
export async function book(page: Page, room: string, date: string, from: number, to: number, people = 2) {
  const summary = `${room} on ${date} from ${from}:00 to ${to}:00`;
  await request(page, room, date, from, to, people);
  await says(page, `Booked ${summary}.`);
  return summary;
}

/** Checks that the list holds these texts, in this order, and nothing else. */
export async function lists(page: Page, name: string, ...texts: string[]) {
  await expect(entries(page, name)).toHaveCount(texts.length);
  await expect(entries(page, name)).toContainText(texts);
}
