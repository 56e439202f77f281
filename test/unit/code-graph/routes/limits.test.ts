import { expect, test } from 'vitest';
import { indexed, problems } from '../../../support/code-graph/engine.ts';
import { newFolder, toolsFor, write } from '../../../support/code-graph/tools.ts';

const lines = (count: number, line: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => line(at)).join('\n');

function controllers(count: number): Promise<string> {
  const derived = lines(count, (at) => `@RestController @RequestMapping("/c${at}") class C${at} extends Base {}`);
  const root = write(newFolder(), { 'All.java': `abstract class Base { @GetMapping("/x") void x() {} }\n${derived}` });
  return toolsFor([root]).ask('routes');
}

test("a base's routes are listed below each of hundreds of controllers", async () => {
  const answer = await controllers(400);
  expect(answer).toMatch(/^400 routes/);
  expect(answer).not.toContain('…');
});

test('the answer says when a router has more prefixes than are listed', async () => {
  const answer = await controllers(600);
  expect(answer).toMatch(/^513 routes/);
  expect(answer).toContain('…more stands for the prefixes of a router after its first 512');
});

test('routers that double at each level end as a problem of their file', async () => {
  const repository = await indexed({
    'Vertx.java': `import io.vertx.ext.web.Router;
class App { void start() {
${lines(41, (at) => `Router r${at} = Router.router(vertx);`)}
${lines(40, (at) => `r${at + 1}.mountSubRouter("/a", r${at}); r${at + 1}.mountSubRouter("/b", r${at});`)}
} }`,
    'Spring.kt': `import org.springframework.web.reactive.function.server.router
fun routes() = router {
${lines(24, () => '("/a" or "/b").nest {')} GET("/x", ::show) ${'}'.repeat(24)}
}`,
  });
  expect(problems(repository)).toEqual([
    expect.stringMatching(/^Spring.kt.*failed/),
    expect.stringMatching(/^Vertx.java.*failed/),
  ]);
});
