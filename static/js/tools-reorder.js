// Moves a row among its siblings: by its grip, or with Alt and an arrow key.
import { rowAround } from "./tools-row.js";

export function enableReordering(element) {
  let dragged = null;
  let over = null;

  function hover(row) {
    delete over?.element.dataset.drop;
    over = row;
    if (row) row.element.dataset.drop = distanceTo(row) > 0 ? "after" : "before";
  }

  const distanceTo = (row) => row.group.rows.indexOf(row) - row.group.rows.indexOf(dragged);

  element.addEventListener("keydown", (event) => {
    const distance = event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const row = rowAround(event.target);
    // In a menu, these keys open it.
    if (!distance || !row.group || event.target.matches("select")) return;
    event.preventDefault();
    row.group.move(row, distance);
  });

  element.addEventListener("dragstart", (event) => {
    if (!event.target.matches?.(".param-grip")) return;
    dragged = rowAround(event.target);
    event.dataTransfer.setData("application/x-toolwire-row", dragged.label);
    event.dataTransfer.setDragImage(event.target.parentElement, 0, 0);
  });

  element.addEventListener("dragover", (event) => {
    if (!dragged) return;
    hover(dragged.group.rows.find((row) => row !== dragged && row.element.contains(event.target)));
    if (over) event.preventDefault();
  });

  element.addEventListener("drop", (event) => {
    if (!over) return;
    event.preventDefault();
    dragged.group.move(dragged, distanceTo(over));
  });

  element.addEventListener("dragend", () => {
    hover(null);
    dragged = null;
  });
}
