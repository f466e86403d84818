// Pan, zoom, fit and search for the graph. The viewport is kept on `root`, so it outlives a new rendering.
const MIN_READABLE_SCALE = 0.78;
const MAX_FIT_SCALE = 1.15;
const MIN_SCALE = 0.03;
const MAX_SCALE = 2.5;
const ZOOM_FACTOR = 1.3;
const MIN_DRAG_PIXELS = 4;

function setUpGraph(root) {
  const svg = root.querySelector(".graph");
  const [width, height] = [Number(svg.dataset.width), Number(svg.dataset.height)];
  const getFitScale = () => Math.min(svg.clientWidth / width, svg.clientHeight / height, MAX_FIT_SCALE);
  const setViewport = (change) => {
    const { x, y, scale } = (root.viewport = { ...root.viewport, ...change });
    const [viewWidth, viewHeight] = [svg.clientWidth / scale, svg.clientHeight / scale];
    svg.setAttribute("viewBox", `${x - viewWidth / 2} ${y - viewHeight / 2} ${viewWidth} ${viewHeight}`);
  };
  const fitGraph = () => setViewport({ x: width / 2, y: height / 2, scale: getFitScale() });
  const zoomBy = (factor) =>
    setViewport({ scale: Math.min(Math.max(root.viewport.scale * factor, MIN_SCALE), MAX_SCALE) });
  const centerNode = (node) => {
    const scale = Math.max(root.viewport.scale, MIN_READABLE_SCALE);
    const clamp = (value, size, viewSize) =>
      size <= viewSize ? size / 2 : Math.min(Math.max(value, viewSize / 2), size - viewSize / 2);
    const x = clamp(Number(node.dataset.x), width, svg.clientWidth / scale);
    setViewport({ x, y: clamp(Number(node.dataset.y), height, svg.clientHeight / scale), scale });
  };
  const updateViewport = () => {
    if (!svg.clientWidth) return;
    const layoutKey = [width, height, svg.clientWidth, svg.clientHeight].join();
    const isNewLayout = root.layoutKey !== layoutKey;
    root.layoutKey = layoutKey;
    isNewLayout ? fitGraph() : setViewport({});
    const node = svg.querySelector(".selected") ?? svg.querySelector(".faulty, .differs");
    if (!node) return;
    const [inner, outer] = [node.getBoundingClientRect(), svg.getBoundingClientRect()];
    const isOutside =
      inner.left < outer.left || inner.right > outer.right || inner.top < outer.top || inner.bottom > outer.bottom;
    if (isOutside || (isNewLayout && getFitScale() < MIN_READABLE_SCALE)) centerNode(node);
  };
  root.resizeObserver?.disconnect();
  root.resizeObserver = new ResizeObserver(updateViewport);
  root.resizeObserver.observe(svg);

  root.querySelector(".fit").onclick = fitGraph;
  root.querySelector(".zoom-in").onclick = () => zoomBy(ZOOM_FACTOR);
  root.querySelector(".zoom-out").onclick = () => zoomBy(1 / ZOOM_FACTOR);
  svg.onwheel = (event) => {
    event.preventDefault();
    zoomBy(ZOOM_FACTOR ** (-event.deltaY / 200));
  };
  svg.onpointerdown = (start) => {
    const { x, y, scale } = root.viewport;
    svg.onpointermove = (event) => {
      const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
      if (!event.buttons || Math.hypot(dx, dy) < MIN_DRAG_PIXELS) return;
      svg.setPointerCapture(event.pointerId); // The click that ends a drag then selects no node.
      setViewport({ x: x - dx / scale, y: y - dy / scale });
    };
  };
  svg.onpointerup = () => (svg.onpointermove = null);

  const search = root.querySelector("[type=search]");
  search.oninput = () => {
    const text = search.value.trim().toLowerCase();
    for (const node of svg.querySelectorAll(".node")) {
      node.classList.toggle("unmatched", !node.dataset.pick.toLowerCase().includes(text));
    }
    const match = text && svg.querySelector(".node:not(.unmatched)");
    if (match) centerNode(match);
  };
  search.onkeydown = (event) => {
    const text = search.value.trim().toLowerCase();
    const names = [...search.list.options].map((option) => option.value);
    const name = names.find((each) => each.toLowerCase() === text) ?? names.find((each) => each.toLowerCase().includes(text));
    if (event.key === "Enter" && text && name) navigate({ table: name }, true);
  };
}
