// A select with data-suggests="SELECTOR" fills that field from the chosen option, unless the user has typed there.
import { delegate } from "./events.js";

delegate("change", "select[data-suggests]", (select) => {
  const field = document.querySelector(select.dataset.suggests);
  const isUntouched = !field.value || [...select.options].some((option) => option.dataset.suggestion === field.value);
  if (isUntouched) field.value = select.selectedOptions[0].dataset.suggestion;
});
