function c = matrixMatrixKernel(fun, a, b, varargin)
  % A matrix product with `fun` in place of the multiplication. An orientation such as 'nt' says
  % which factors are transposed, and a second function replaces the addition.
  add = @plus;
  for option = varargin
    if is_function_handle(option{1})
      add = option{1};
    else
      [a, b] = sil_oriented(a, b, option{1});
    end
  end
  if columns(a) ~= rows(b), error('the inner sizes of a matrix product differ'); end
  c = cell(rows(a), columns(b));
  for k = 1:numel(c)
    [i, j] = ind2sub(size(c), k);
    c{k} = gpucoder.reduce(arrayfun(fun, a(i, :), b(:, j).'), add);
  end
  c = cell2mat(c);
end
