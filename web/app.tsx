import { render } from 'preact';
import { Shell } from './views/shell.js';

render(<Shell />, document.getElementById('app') ?? document.body);
