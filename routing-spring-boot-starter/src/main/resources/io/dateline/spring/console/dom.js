// @ts-nocheck
// Strings only ever become text nodes and attribute values here, so no name or key is read as markup.

export const byId = id => document.getElementById(id);

/** Builds an element, as in h('td.number', {title: 'Rows'}, 12). Attributes are optional; false and null are left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  Object.entries(attributes).filter(([, value]) => isShown(value)).forEach(([name, value]) => set(element, name, value));
  element.append(...content.flat(Infinity).filter(isShown));
  return element;
}

export const muted = (...content) => h('p.muted', ...content);

export const chip = (tone, ...content) => h(`span.chip.${tone}`, ...content);

export const grid = (headings, rows) => h('table',
  h('thead', h('tr', headings.map(heading => h('th', heading)))),
  h('tbody', rows.map(cells => h('tr', cells.map((cell, column) => h('td', {'data-label': headings[column]}, cell))))));

/** Changes only what differs, so that a refresh keeps focus, selection, scrolling and a click under way. */
export function show(id, ...content) {
  const root = byId(id);
  const focused = document.activeElement;
  const hadFocus = root !== focused && root.contains(focused);
  patch(root, h('div', content));
  if (hadFocus && !focused.isConnected) successor(focused, root).focus({preventScroll: true});
}

/** The same control in its new place, or the one that shares its data-focus, or else what held it. */
function successor(removed, root) {
  const key = removed.dataset.focus;
  const found = [...root.querySelectorAll('button, a, summary')].find(each => key ? each.dataset.focus === key : each.isEqualNode(removed));
  return found ?? Object.assign(root, {tabIndex: -1});
}

function patch(parent, wanted) {
  const nodes = [...wanted.childNodes];
  nodes.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (!old) {
      parent.append(node);
    } else if (old.isEqualNode(node)) {
      return;
    } else if (old.nodeName !== node.nodeName || node.nodeName === '#text' || node.nodeName === 'BUTTON') {
      // A button that now means something else must not take over a click that was aimed at the old one.
      old.replaceWith(node);
    } else {
      old.getAttributeNames().filter(name => name !== 'open' && !node.hasAttribute(name)).forEach(name => old.removeAttribute(name));
      [...node.attributes].forEach(({name, value}) => set(old, name, value));
      patch(old, node);
    }
  });
  while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
}

/** The content security policy forbids the style attribute, but not the style object. */
function set(element, name, value) {
  if (name === 'style') element.style.cssText = value;
  else element.setAttribute(name, value);
}

const isShown = value => value !== false && value != null;
