export { OMIT } from '../formats/omit.js';
