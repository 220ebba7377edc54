// Reads each file with bpmn-moddle, and prints as JSON its warnings and what is wrong with its diagrams: check.mjs NODE_MODULES FILE...
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const [modules, ...files] = process.argv.slice(2);
const library = await import(pathToFileURL(`${modules}/bpmn-moddle/dist/index.js`));
const Moddle = library.BpmnModdle ?? library.default;

const right = (b) => b.x + b.width;
const bottom = (b) => b.y + b.height;
const overlap = (a, b) => a.x < right(b) && b.x < right(a) && a.y < bottom(b) && b.y < bottom(a);
const within = (a, b) => a.x >= b.x && a.y >= b.y && right(a) <= right(b) && bottom(a) <= bottom(b);
const touches = (p, b) => within({ ...p, width: 0, height: 0 }, b) && (p.x === b.x || p.y === b.y || p.x === right(b) || p.y === bottom(b));
const is = (element, type) => element.$instanceOf(`bpmn:${type}`);

function flawsOf(plane) {
  const flaws = [];
  const shapes = plane.get('planeElement').filter((figure) => figure.bounds && figure.bpmnElement);
  const boundsOf = (element) => shapes.find((shape) => shape.bpmnElement === element)?.bounds;
  // What is drawn around an element: its lanes, subprocesses and pool, or the call that shows its process.
  const around = (element) => {
    const outers = shapes.map((shape) => shape.bpmnElement).filter((other) => is(other, 'Lane') && other.get('flowNodeRef').includes(element));
    for (let parent = element.$parent; parent; parent = parent.$parent) {
      const showing = shapes.filter((s) => s.bpmnElement === parent || s.bpmnElement.processRef === parent || (s.isExpanded && s.bpmnElement.calledElement === parent.id && parent.id));
      outers.push(...showing.map((shape) => shape.bpmnElement));
    }
    return outers;
  };
  const holds = (shape) => shape.isExpanded || is(shape.bpmnElement, 'Lane') || is(shape.bpmnElement, 'Participant');
  for (const shape of shapes.filter((shape) => !is(shape.bpmnElement, 'BoundaryEvent'))) {
    const element = shape.bpmnElement;
    flaws.push(...around(element).filter((outer) => !within(shape.bounds, boundsOf(outer))).map((outer) => `${element.id} is outside ${outer.id}`));
    for (const other of shapes.filter((other) => other !== shape && !is(other.bpmnElement, 'BoundaryEvent') && overlap(shape.bounds, other.bounds))) {
      const nested = (outer, inner) => holds(outer) && within(inner.bounds, outer.bounds) && (is(outer.bpmnElement, 'Lane') || is(outer.bpmnElement, 'Participant') || around(inner.bpmnElement).includes(outer.bpmnElement) || around(inner.bpmnElement).some((o) => around(o).includes(outer.bpmnElement)));
      if (!nested(shape, other) && !nested(other, shape)) {
        flaws.push(`${element.id} overlaps ${other.bpmnElement.id}`);
      }
    }
  }
  for (const { waypoint: points, bpmnElement: link } of plane.get('planeElement').filter((figure) => figure.waypoint && figure.bpmnElement)) {
    for (const [end, point] of [[link.sourceRef, points[0]], [link.targetRef, points.at(-1)]]) {
      if (boundsOf(end) && !touches(point, boundsOf(end))) {
        flaws.push(`${link.id} does not touch ${end.id}`);
      }
    }
    points.slice(1).forEach((to, i) => {
      const from = points[i];
      const run = { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width: Math.abs(to.x - from.x), height: Math.abs(to.y - from.y) };
      if (run.width > 0 && run.height > 0) {
        flaws.push(`${link.id} is slanted`);
      }
      flaws.push(...shapes.filter((shape) => !holds(shape) && overlap(run, shape.bounds)).map((shape) => `${link.id} runs through ${shape.bpmnElement.id}`));
    });
  }
  return flaws;
}

const reports = [];
for (const file of files) {
  const bytes = readFileSync(file);
  const { rootElement, warnings, elementsById } = await new Moddle().fromXML(bytes.toString(/encoding="ISO-8859-1"/i.test(bytes.toString()) ? 'latin1' : 'utf8'));
  const planes = rootElement.get('diagrams').map((diagram) => diagram.plane);
  const drawn = new Map(planes.flatMap((plane) => plane.get('planeElement')).map((figure) => [figure.bpmnElement, figure]));
  const elements = Object.values(elementsById).filter((element) => element.$instanceOf);
  const flows = elements.filter((element) => is(element, 'SequenceFlow') && drawn.has(element.sourceRef) && drawn.has(element.targetRef));
  reports.push({
    warnings: warnings.map((warning) => warning.message),
    flaws: [...planes.flatMap(flawsOf), ...flows.filter((flow) => !drawn.has(flow)).map((flow) => `${flow.id} is not drawn`)],
    shapes: [...drawn.values()].filter((figure) => figure.bounds).length,
    backward: flows.filter((flow) => drawn.get(flow.sourceRef).bounds.x >= drawn.get(flow.targetRef).bounds.x).length,
    texts: elements.flatMap((element) => [element.name, element.script, element.text, element.conditionExpression?.body]).filter(Boolean),
  });
}
console.log(JSON.stringify(reports));
