function result = reduce(array, funs, varargin)
  % Folds all elements, or those along `dim`, with a function or with each of a cell of them.
  written = cell(size(varargin));
  for k = 1:numel(varargin), written{k} = inputname(2 + k, false); end
  options = sil_options(struct('preprocess', [], 'dim', []), varargin, written);
  if ~isempty(options.preprocess), array = arrayfun(options.preprocess, array); end
  if ~iscell(funs)
    result = folded(array, funs, options.dim);
    return;
  end
  result = cellfun(@(fun) folded(array, fun, options.dim), funs, 'UniformOutput', false);
  if isempty(options.dim), result = [result{:}]; end
end

function result = folded(array, fun, dim)
  if ~isempty(dim)
    result = cellfun(@(line) folded(line, fun, []), num2cell(array, dim));
    return;
  end
  result = array(1);
  for k = 2:numel(array), result = fun(result, array(k)); end
end
