"use strict";
const MINUTE = 60000, STALE_AFTER = 30 * MINUTE;
const root = document.documentElement;
const written = Date.parse(document.getElementById("written").dateTime);

// What the reader chose must outlast a reload. A browser may refuse to store it.
const stored = (key) => { try { return sessionStorage.getItem(key); } catch { return null; } };
const store = (key, value) => { try { sessionStorage.setItem(key, value); } catch {} };

function warnIfOld() {
  const age = Date.now() - written, minutes = Math.round(age / MINUTE);
  const span = minutes < 120 ? `${minutes} minutes`
    : minutes < 2880 ? `${Math.round(minutes / 60)} hours` : `${Math.round(minutes / 1440)} days`;
  const warning = document.getElementById("stale");
  warning.hidden = age < STALE_AFTER;
  warning.textContent = warning.hidden ? "" :
    `This page is ${span} old. Its ages and altitudes are out of date, and it may lack new bursts.`;
}

// Reloading from a server that is down would leave an error page, which never reloads.
async function reload() {
  warnIfOld();
  if (!location.protocol.startsWith("http")) return location.reload();
  const answer = await fetch(location.href, {method: "HEAD", cache: "no-store"}).catch(() => null);
  if (answer?.ok) location.reload();
}

const button = document.getElementById("theme");
function setTheme(theme) {
  root.dataset.theme = theme;
  button.textContent = theme === "dark" ? "Light" : "Dark";
}
setTheme(stored("theme") ?? (matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark"));
button.hidden = false;
button.onclick = () => {
  setTheme(root.dataset.theme === "dark" ? "light" : "dark");
  store("theme", root.dataset.theme);
};

for (const list of document.querySelectorAll("details")) {
  const key = `open ${list.dataset.burst}`;
  list.open = stored(key) === "true";
  list.ontoggle = () => store(key, list.open);
}

warnIfOld();
document.addEventListener("visibilitychange", warnIfOld);
setInterval(reload, MINUTE);
