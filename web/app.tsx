import { render } from 'preact';
import { signIn } from './data/access.js';
import { Shell } from './views/shell.js';

signIn();
render(<Shell />, document.getElementById('app') ?? document.body);
