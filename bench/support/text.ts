// Generated messages. Words are drawn one by one and no phrase is fixed, so gzip finds no templates to exploit.
import type { Random } from './random.js';

type Writer = (random: Random) => string;

const words = (text: string): string[] => text.trim().split(/\s+/);

const LINKS = words(`
  the the the the a a to to of of and and in in is is for that it with on not this I we you but if when from as by
  are was be will can should now so after before because all only still no an or at has have into than then which`);

const NOUNS = words(`
  account adapter address alert archive argument assertion asset backend backup badge banner batch benchmark branch
  browser bucket budget buffer bundle button cache callback cart catalogue certificate channel checkout checksum client
  cluster column command comment commit compiler component config conflict connection constraint container context
  cookie counter coupon coverage credential currency cursor customer dashboard database deadline default dependency
  deployment dialog diff directory discount document domain draft driver email encoding endpoint entry environment error
  event exception failure feature field file filter fixture flag folder footer form function gateway handler header
  helper history hook image index input interface inventory invoice job key label latency layout library limit linter
  listener locale lock log login loop manifest memory menu method metric middleware migration mock model module network
  number object offset option order output package page parser password patch path payload payment permission pipeline
  plugin policy pool port price process product profile promise property provider proxy query queue race record refund
  regression release replica report request response result role route rule runner schema scope script secret selector
  server service session setting shipment signature snapshot socket stack state status storage stream string style suite
  table template tenant test theme thread timeout timestamp token trace transaction type upload user value variable
  version view warning webhook widget worker wrapper`);

const VERBS = words(`
  accept add adjust allow append assert block break build call cancel change check clean clear close collect compare
  confirm convert copy cover crash create debug decode delete deploy detect disable drop emit enable expect expire
  export extract fail fetch find finish fix flush format generate handle hide ignore import inspect install keep leak
  load look match measure merge miss mount move need open parse pass prevent print pull push read rebase refactor
  reject remove rename render replace reproduce require reset resolve restart restore retry return revert review rewrite
  run save send skip sort split start stop switch take throw touch track trigger try update use validate verify wait
  want work wrap write`);

const QUALIFIERS = words(`
  again already always apparently async broken cached careful clean concurrent correct current deprecated different
  done duplicate early empty entire every existing expensive explicit external fast finally first flaky global green
  harmless hidden instead internal invalid large last later legacy likely local manual maybe meanwhile missing nested
  never new next null obsolete old once optional original otherwise parallel partial pending please previous private
  probably public quickly random rarely ready red remote safe same second separate shared silently simple slow small
  sometimes stable stale strict temporary today twice unexpected unrelated unused upstream valid whole wrong yet`);

const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function reference(random: Random): string {
  const noun = (): string => random.pick(NOUNS);
  return random.pick([
    () => `src/${noun()}/${noun()}.${random.pick(['ts', 'tsx', 'py', 'go', 'sql', 'json'])}`,
    () => `\`${random.pick(VERBS)}${capital(noun())}()\``,
    () => `${noun()}_${noun()}`.toUpperCase(),
    () => random.between(2 ** 24, 2 ** 28 - 1).toString(16),
    () => String(random.between(2, 999)),
  ])();
}

function word(random: Random): string {
  const kind = random.fraction();
  if (kind < 0.42) return random.pick(LINKS);
  if (kind < 0.68) return random.pick(NOUNS);
  if (kind < 0.85) return random.pick(VERBS);
  return kind < 0.97 ? random.pick(QUALIFIERS) : reference(random);
}

function sentence(random: Random, length: number): string {
  const parts = Array.from({ length: length - 1 }, () => word(random) + (random.fraction() < 0.05 ? ',' : ''));
  return capital([...parts, word(random)].join(' ')) + (random.fraction() < 0.1 ? '?' : '.');
}

/** One to five sentences, with some paths, identifiers, hashes and numbers. */
const prose: Writer = (random) =>
  Array.from({ length: random.between(1, 5) }, () => sentence(random, random.between(6, 20))).join(' ');

/** A few words, like a status line. */
const short: Writer = (random) => sentence(random, random.between(3, 10));

export const WRITERS = { prose, short };
export type Kind = keyof typeof WRITERS;
