import type { Gap } from '../../routes/types.ts';
import { SLOTS_PER_FILE } from '../../store/schema.ts';
import { shown } from '../answer.ts';
import type { Graph } from '../graph.ts';

const MAX_PLACES = 3;
const REMARKS: Record<Gap['kind'], string> = {
  part: 'Paths may lack a prefix, since no code was seen to mount the router of',
  setting: 'Paths leave out a prefix that a setting gives, at',
  unread: 'Routes may be missing, since they are not read from the framework imported at',
  limit: 'Routes may be missing, since the reading of routes reached a limit at',
};

/** A sentence for each reason to think that the list of routes is not whole. */
export function remarksOnGaps(graph: Graph): string[] {
  const gaps = graph.all<{ kind: Gap['kind']; file: string; line: number }>(
    `WITH mounts AS MATERIALIZED (
       SELECT mount.value ->> 'parent' AS parent, mount.value ->> 'child' AS child, mount.value ->> 'ifMounted' AS ifMounted
       FROM routing, json_each(entries, '$.routing.mounts') mount)
     SELECT gap.value ->> 'kind' AS kind, own.file, min(gap.value ->> 'line') AS line
     FROM routing CROSS JOIN nodes own ON own.id = file_id * ${SLOTS_PER_FILE}, json_each(entries, '$.routing.gaps') gap
     WHERE NOT own.test AND (gap.value ->> 'kind' <> 'part' OR gap.value ->> 'router' NOT IN
       (SELECT child FROM mounts WHERE ifMounted IS NOT 1 OR parent IN (SELECT child FROM mounts)))
     GROUP BY 1, 2 ORDER BY 2`,
  );
  return Object.entries(REMARKS).flatMap(([kind, remark]) => {
    const places = gaps.filter((gap) => gap.kind === kind).map(({ file, line }) => `${shown(file)}:${line}`);
    const more = places.length > MAX_PLACES ? ` and ${places.length - MAX_PLACES} more` : '';
    return places.length > 0 ? `${remark} ${places.slice(0, MAX_PLACES).join(', ')}${more}.` : [];
  });
}
