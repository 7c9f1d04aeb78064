// Reads one vehicle's track and daily figures over and over, and colours each part by the store that served it.
const DAY_MILLIS = 86_400_000;
const PATIENCE_MILLIS = 5000;
const byId = id => document.getElementById(id);
const vehicles = byId('vehicle');

/** The checksum of the first answer to each request for a track. */
const firstChecksums = new Map();
let round = 0;

async function get(path) {
  const response = await fetch(path, {headers: {Accept: 'application/json, text/plain'}, signal: AbortSignal.timeout(PATIENCE_MILLIS)});
  if (path === 'demo' && response.status === 404) throw new Error('No fleet is simulated. Use the REST API, or set demo.simulate=true.');
  if (!response.ok) throw new Error((await response.json()).detail ?? `Status ${response.status}`);
  return response.text();
}

async function refresh() {
  const mine = ++round;
  try {
    const answers = await read(JSON.parse(await get('demo')));
    if (mine === round && answers) draw(answers);
    byId('problem').textContent = '';
  } catch (error) {
    byId('problem').textContent = error.name === 'TimeoutError' ? 'The application does not answer.' : error.message;
    byId('traffic').textContent = 'Not live: what you see is out of date';
  }
  setTimeout(() => mine === round && refresh(), 1500);
}

async function read(fleet) {
  if (!vehicles.length) {
    vehicles.append(...fleet.vehicles.map(({account, name}) => new Option(`${account} / ${name}`)));
    vehicles.selectedIndex = vehicles.length - 1;
  }
  const {account, name} = fleet.vehicles[vehicles.selectedIndex];
  const vehicle = `accounts/${account}/vehicles/${name}`;
  const today = fleet.now.slice(0, 10);
  const tomorrow = new Date(Date.parse(today) + DAY_MILLIS).toISOString();
  const history = `from=${fleet.since}&to=${today}&limit=10000`;

  const route = await get(`${vehicle}/route`);
  const [track, days, plan] = await Promise.all([
    get(`${vehicle}/positions?${history}`),
    get(`${vehicle}/days?from=${fleet.since}&to=${tomorrow}`),
    get(`${vehicle}/positions/plan?${history}`),
  ]);
  // If the route changed meanwhile, there is no telling which store answered.
  if (route !== await get(`${vehicle}/route`)) return null;
  return {fleet, account, request: vehicle + history, checksum: await checksumOf(track), plan,
    route: JSON.parse(route), track: JSON.parse(track), days: JSON.parse(days)};
}

async function checksumOf(text) {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));
  return new DataView(digest).getBigUint64(0).toString(16).padStart(16, '0');
}

function draw({fleet, account, request, checksum, plan, route, track, days}) {
  const storeAt = time => route.findLast(({from}) => !from || Date.parse(from) <= Date.parse(time)).phase.endsWith('TARGET') ? 'target' : 'legacy';
  const fromTarget = track.filter(position => storeAt(position.recordedAt) === 'target').length;
  if (!firstChecksums.has(request)) firstChecksums.set(request, checksum);

  byId('console').href = `actuator/dateline/console/#table=position&accounts=${account}`;
  byId('traffic').textContent = fleet.traffic.stalled
    ? 'Stalled: the vehicles’ reports are not being answered'
    : `Live: ${fleet.traffic.reports} positions written and read back, ${fleet.traffic.failed} failed`;
  byId('summary').textContent = `${track.length - fromTarget} positions from legacy and ${fromTarget} from the target.`;
  byId('checksum').textContent = checksum;
  byId('verdict').textContent = firstChecksums.get(request) === checksum ? '✓ unchanged' : '✗ changed';
  byId('plan').textContent = plan;
  byId('days').replaceChildren(...days.toReversed().map(day => dayRow(day, storeAt(day.date))));
  drawMap(track, storeAt);
}

function dayRow({date, positions, averageSpeed, topSpeed}, store) {
  const row = document.createElement('tr');
  [date, positions, averageSpeed.toFixed(1), topSpeed].forEach(value => row.insertCell().textContent = value);
  row.insertCell().append(Object.assign(document.createElement('span'), {className: `store ${store}`, textContent: store}));
  return row;
}

function drawMap(track, storeAt) {
  const map = byId('map');
  const point = ({longitude, latitude}) => `${longitude} ${-latitude}`;
  map.replaceChildren(...['legacy', 'target'].map(store => {
    const path = document.createElementNS(map.namespaceURI, 'path');
    path.setAttribute('class', store);
    path.setAttribute('d', track.slice(1)
      .map((position, index) => storeAt(position.recordedAt) === store ? `M${point(track[index])}L${point(position)}` : '').join(''));
    return path;
  }));
  const {x, y, width, height} = map.getBBox();
  map.setAttribute('viewBox', `${x - 0.5} ${y - 0.5} ${width + 1} ${height + 1}`);
}

vehicles.addEventListener('change', refresh);
refresh();
