// The package unpacks its table as it loads, which is a tenth of a cold start, and few templates call `striptags`.
// esbuild runs a module that is required only when the `require` is reached.
exports.decodeHTML = (text) => require('../node_modules/entities/dist/decode.js').decodeHTML(text);
