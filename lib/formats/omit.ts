import { PyObject } from '../python/values.js';

class Omit extends PyObject {
  readonly typeName = '_OmitType';

  override repr(): string {
    return '<<Omit>>';
  }

  override hashText(): string {
    return '';
  }
}

/** The value of `omit`. Whatever holds it is left out of the result. */
export const OMIT: PyObject = new Omit();
