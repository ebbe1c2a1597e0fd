// Every page works without this script. It adds live refresh, dialogs, zoom and keys.
import { load, morph, refresh, navigate } from "./live.js";
import "./figure.js";
import "./keys.js";

const dialog = document.getElementById("dialog");

function remember(name, value) {
  document.cookie = `howdah_${name}=${value}; Path=/oozie; Max-Age=31536000; SameSite=Lax`;
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  remember("theme", root.dataset.theme);
}

function switchZone(button) {
  remember("zone", button.textContent === "UTC" ? Intl.DateTimeFormat().resolvedOptions().timeZone : "UTC");
  refresh();
}

// ask shows a command's confirmation page as a dialog, or brings an open one up to date.
let questions = 0;
async function ask(url) {
  const mine = ++questions;
  const question = (await load(url).catch(() => null))?.getElementById("confirm");
  if (mine !== questions) return;
  if (!question) return location.assign(url);
  if (dialog.open) return morph(dialog.firstElementChild, question);
  dialog.replaceChildren(question);
  dialog.showModal();
  dialog.querySelector("#proceed:not(.danger)")?.focus();
}

// In a grid, two runs clicked with Shift are the ends of a range to rerun.
function chooseRun(cell, grid) {
  const number = (link) => Number(link.pathname.match(/@(\d+)$/)[1]);
  const first = grid.querySelector("[data-chosen]");
  if (!first) return cell.toggleAttribute("data-chosen");
  first.removeAttribute("data-chosen");
  const ends = [number(first), number(cell)];
  ask(`${grid.dataset.rerun}?from=${Math.min(...ends)}&to=${Math.max(...ends)}`);
}

async function copy(button) {
  await navigator.clipboard?.writeText(button.dataset.copy);
  if (navigator.clipboard) button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.copy), 900);
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("a, button");
  if (event.target === dialog && !getSelection().toString()) dialog.close();
  if (!target || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  const grid = target.closest("[data-rerun]");
  const url = target.getAttribute("href");
  if (event.shiftKey && grid && /-C@\d+$/.test(url)) chooseRun(target, grid);
  else if (event.shiftKey) return;
  else if (target.id === "theme") switchTheme();
  else if (target.id === "zone") switchZone(target);
  else if (target.matches("[data-copy]")) copy(target);
  else if (target.matches("[data-confirm]")) ask(url);
  else if (target.matches("dialog [data-cancel]")) dialog.close();
  else if (target.matches("[data-soft]")) navigate(url);
  else return;
  event.preventDefault();
});

function preview(range) {
  // Until the answer comes, the button would confirm the range as it was.
  dialog.querySelector("#proceed").disabled = true;
  ask(`${range.action}?${new URLSearchParams(new FormData(range))}`);
}

function filterRows() {
  for (const input of document.querySelectorAll("[data-filter]")) {
    const text = input.value.toLowerCase();
    for (const row of input.closest("section").querySelectorAll("tbody tr")) {
      row.hidden = !row.textContent.toLowerCase().includes(text);
    }
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("dialog #range input")) preview(target.form);
  if (target.matches("[data-filter]")) filterRows();
});
document.addEventListener("submit", (event) => {
  if (!event.target.matches("dialog #range")) return;
  event.preventDefault();
  preview(event.target);
});

// A program's output is read from its end, and followed unless the reader has scrolled away.
const leftEnd = new WeakSet();
document.addEventListener("scroll", ({ target }) => {
  if (!target.matches?.(".output")) return;
  if (target.scrollTop + target.clientHeight < target.scrollHeight - 8) leftEnd.add(target);
  else leftEnd.delete(target);
}, true);

function afterRefresh() {
  filterRows();
  for (const output of document.querySelectorAll(".output")) {
    if (!leftEnd.has(output)) output.scrollTop = output.scrollHeight;
  }
}
document.addEventListener("refreshed", afterRefresh);
afterRefresh();

const timeline = document.getElementById("timeline");
const lane = timeline?.querySelector("[aria-current]")?.closest("tr");
if (lane) timeline.scrollTop = lane.offsetTop - timeline.clientHeight / 2;
for (const grid of document.querySelectorAll("#grid .scroll")) grid.scrollLeft = grid.scrollWidth;
