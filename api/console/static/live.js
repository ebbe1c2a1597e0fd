// Keeps a page up to date by fetching it again and changing only what differs,
// so that focus, scrolling, selections and typed text stay.

// The reader and the scripts own these attributes.
const local = new Set(["style", "open", "data-chosen", "tabindex"]);

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const { name } of [...old.attributes]) {
    if (!local.has(name) && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (!local.has(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const byId = new Map([...old.children].filter((child) => child.id).map((child) => [child.id, child]));
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = child.id ? byId.get(child.id) : next && !next.id && next;
    if (match?.nodeName !== child.nodeName) {
      old.insertBefore(child, next);
      continue;
    }
    // Dropping what lies between spares the match a move, which would lose its state.
    while (next !== match) next = drop(next, byId);
    byId.delete(child.id);
    morph(match, child);
    next = match.nextSibling;
  }
  while (next) next = drop(next, byId);
}

function drop(node, byId) {
  const next = node.nextSibling;
  byId.delete(node.id);
  node.remove();
  return next;
}

// load returns a page, or null if the session has ended or the page has moved.
export async function load(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000) });
  if (response.status >= 500) throw new Error(response.statusText);
  return response.redirected ? null : new DOMParser().parseFromString(await response.text(), "text/html");
}

let timer;
let loads = 0;
let lastActive = Date.now();

export async function refresh() {
  clearTimeout(timer);
  const mine = ++loads;
  const stale = document.getElementById("stale");
  try {
    const page = await load(location.href);
    if (mine !== loads) return;
    if (!page) return location.reload();
    document.title = page.title;
    for (const id of ["site", "main"]) morph(document.getElementById(id), page.getElementById(id));
    stale.hidden = true;
    document.dispatchEvent(new Event("refreshed"));
  } catch {
    stale.hidden = false;
  }
  schedule();
}

// On AWS each refresh is billed. So a page that no one touches slows to one a minute, and a hidden one stops.
function schedule() {
  clearTimeout(timer);
  const least = document.getElementById("main").dataset.refresh * 1000;
  if (least && !document.hidden) timer = setTimeout(refresh, Math.max(least, Math.min((Date.now() - lastActive) / 20, 60_000)));
}

// navigate goes to another state of the same page.
export function navigate(url) {
  history.pushState(null, "", url);
  refresh();
}

for (const type of ["pointermove", "keydown"]) {
  document.addEventListener(type, () => {
    const wasIdle = Date.now() - lastActive > 60_000;
    lastActive = Date.now();
    if (wasIdle) schedule();
  });
}
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && document.getElementById("main").dataset.refresh > 0) refresh();
});
addEventListener("popstate", refresh);
schedule();
