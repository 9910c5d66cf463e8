/** The room beside each plot, in pixels. It is the same in every panel, so that one cursor fits them all. */
export const LEFT = 44;
export const RIGHT = 12;

export function add<Tag extends keyof HTMLElementTagNameMap>(
  parent: Element,
  tag: Tag,
  className: string,
  text = "",
): HTMLElementTagNameMap[Tag] {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

/** A design token as a canvas takes it, since a canvas knows no custom properties. */
export function colour(token: string, opacity = 1): string {
  const value = getComputedStyle(document.documentElement).getPropertyValue(`--${token}`).trim();
  const hex = value.length === 4 ? value.replace(/\w/g, "$&$&") : value;
  return `${hex}${Math.round(opacity * 255)
    .toString(16)
    .padStart(2, "0")}`;
}

export function font(): string {
  return `11px ${getComputedStyle(document.body).fontFamily}`;
}
