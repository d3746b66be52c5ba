const NEWLINE = 0x0a;

/** Each line as the pieces that it came in, so that one too long for the heap can be refused before it is decoded. */
export async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  let pieces: Buffer[] = [];
  for await (const chunk of input) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield [...pieces, chunk.subarray(start, end)];
      [pieces, start] = [[], end + 1];
    }
    pieces.push(chunk.subarray(start));
  }
  yield pieces;
}
