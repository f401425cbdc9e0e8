export function go(path) {
  history.pushState(null, '', path);
  dispatchEvent(new PopStateEvent('popstate'));
}

/** Calls `show` now and at each change of address. Links are followed without loading the site again. */
export function onEachPage(show) {
  addEventListener('popstate', show);
  addEventListener('click', (event) => {
    if (!event.target.matches('a') || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(event.target.pathname);
  });
  show();
}
