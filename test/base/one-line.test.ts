import { expect, test } from 'vitest';
import { oneLine } from '../../src/base/one-line.js';

test.for([
  ['export DB_PASSWORD=p@ssw0rd123 && run', 'export DB_PASSWORD=[masked] && run'],
  ['PASSWORD="correct horse battery" run', 'PASSWORD=[masked] run'],
  ['{"token": "abc"}', '{"token": [masked]}'],
  ['psql --password S3cretPass99', 'psql --password [masked]'],
  ['mysql -u root -pS3cretPass99 shop', 'mysql -u root -p[masked] shop'],
  ['curl -u admin:S3cretPass99 localhost', 'curl -u admin:[masked] localhost'],
  ['HEROKU_KEY=0b9e1c52-7a55-4f0e-9d3c-1f2a3b4c5d6e', 'HEROKU_KEY=[masked]'],
  ['the password is hunter2secret', 'the password is [masked]'],
  ['postgres://me:p@ss@db/x', 'postgres://me:[masked]@db/x'],
  ['use 9f86d081884c7d659a2feaa0c55ad015', 'use [masked]'],
])('%s is masked', ([text, masked]) => expect(oneLine(text, 300)).toBe(masked));

test.for([
  'All tests pass: 120/120',
  'Tests passed: everything is green',
  'Fix the token: refresh fails',
  'The password is required',
  'Edit src/components/OAuth2Base64Encoder.ts',
  'mkdir -public && open http://localhost:3000/a@b',
])('%s stays as it is', (text) => expect(oneLine(text, 300)).toBe(text));
