/* Putting text on the page. Data only ever becomes a text node, never markup. */
/* exported byId, element, link, colour, formatBytes, formatTime, formatCount, plural, labelOf, fileOf, pathOf, showTip */
"use strict";

function byId(id) {
    return document.getElementById(id);
}

function element(tag, className, ...children) {
    const node = document.createElement(tag);
    if (className)
        node.className = className;
    node.append(...children);
    return node;
}

function link(text, action) {
    const button = element("button", "link", text);
    button.addEventListener("click", action);
    return button;
}

function colour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function formatBytes(bytes) {
    const units = ["B", "KiB", "MiB", "GiB", "TiB"];
    let unit = 0;
    for (; bytes >= 1024 && unit < units.length - 1; unit++)
        bytes /= 1024;
    return `${Number(bytes.toFixed(bytes < 100 ? 1 : 0))} ${units[unit]}`;
}

function formatTime(us) {
    if (us < 1000)
        return `${Math.round(us)} µs`;
    return us < 1e6 ? `${(us / 1e3).toFixed(1)} ms` : `${(us / 1e6).toFixed(2)} s`;
}

const countFormat = new Intl.NumberFormat("en");

function formatCount(count) {
    return countFormat.format(count);
}

function plural(count, noun) {
    return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/* For a resource, or an event about one. */
function labelOf({name, part, params}) {
    return (name || "(nameless)") + (part ? ` [${part}]` : "") + (params ? ` (${params})` : "");
}

/* The label without its folders. */
function fileOf(item) {
    return labelOf(item).slice(item.name.lastIndexOf("/") + 1);
}

function pathOf(item) {
    const folders = item.name.slice(0, item.name.lastIndexOf("/") + 1);
    const node = element("div", "path", element("span", "", folders), element("span", "", fileOf(item)));
    node.title = labelOf(item);
    return node;
}

/* Shows text beside the pointer, or with no text hides it. */
function showTip(event, text) {
    const tip = byId("tip");
    tip.hidden = !text;
    if (!text)
        return;
    tip.textContent = text;
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
}
