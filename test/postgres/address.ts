import { inject } from 'vitest';

process.env.TEST_POSTGRES = inject('server');
