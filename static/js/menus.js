// A menu is a <details class="menu">. It closes on a choice, a click elsewhere or Escape.
import { delegate } from "./events.js";

export function closeMenus(except) {
  const menus = [...document.querySelectorAll("details.menu[open]")].filter((menu) => menu !== except);
  for (const menu of menus) {
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
  return menus.length > 0;
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu-body :is(a, button[type=button])") ? null : target.closest("details.menu"));
});

delegate("submit", "details.menu", () => closeMenus());
delegate("toggle", "details.menu[open]", (menu) => menu.querySelector("input:not([type=hidden])")?.select(), true);
