// What the pages load with a classic script tag. Add a method here when checked code first calls it.
declare const htmx: {
  ajax(method: string, url: string, options?: object): Promise<void>;
  process(element: Element): void;
  swap(context: object): Promise<void>;
};
