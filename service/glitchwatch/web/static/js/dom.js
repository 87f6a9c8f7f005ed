// The only way in which pages make elements. Strings become text nodes, so no name is ever read as HTML.

const present = (value) => value !== null && value !== undefined && value !== false;
const nodes = (children) => children.flat(Infinity).filter(present);

/** `h("a.badge", {href}, ...children)`. The attributes are optional, and functions among them are listeners. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (present(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

/** Replace an element's children. If the keyboard was on one of them, it moves to that one's successor. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  element.replaceChildren(...nodes(children));
  if (!focused) return;
  const identity = (control) => control.id || control.getAttribute("href") || control.textContent;
  const successor = [...element.querySelectorAll(focused.tagName)].find((one) => identity(one) === identity(focused));
  successor?.focus({ preventScroll: true });
}
