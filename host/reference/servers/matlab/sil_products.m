function results = sil_products(given, written, group)
  % alpha * A * B, plus beta * C if `group` is 3, for each group of matrices that `given` starts
  % with. Pages beyond two dimensions are multiplied one by one. Options follow the matrices.
  is_option = cellfun(@ischar, given) | ~cellfun(@isempty, regexp(written, '^\w+ = ', 'once'));
  count = find([is_option, true], 1) - 1;
  if mod(count, group) ~= 0, error('the matrices come in groups of %d', group); end
  options = sil_options(struct('alpha', 1, 'beta', 1, 'transpose', 'nn'), ...
                        given(count + 1:end), written(count + 1:end));
  results = {};
  for matrices = reshape(given(1:count), group, [])
    pages = cell([1, 1, size(matrices{1})(3:end)]);
    for k = 1:numel(pages)
      [a, b] = sil_oriented(matrices{1}(:, :, k), matrices{2}(:, :, k), options.transpose);
      pages{k} = options.alpha * (a * b);
      if group == 3, pages{k} = pages{k} + options.beta * matrices{3}(:, :, k); end
    end
    results{end + 1} = cell2mat(pages);
  end
end
