function varargout = sil_jitter(direction, exponent, draw, callable, inputs)
  % Calls a function whose arithmetic errs a little, to show what rounding does to its results.
  %
  % With a `direction` of 1 or -1, every operation rounds up or down. With an `exponent`, each
  % number that is made whole is first moved by that share of itself: outward for draw 0, else inward.
  folder = [getenv('SIL_SERVER_SCRATCH') '/near-ties'];
  unwind_protect
    if exponent ~= 0
      write_stand_ins(folder);
      setenv('SIL_NUDGE', sprintf('%.17g', (1 - 2 * draw) * 2^exponent));
      addpath(folder);
    end
    round_to({'down', 'nearest', 'up'}{direction + 2});
    [varargout{1:nargout}] = feval(callable, inputs{:});
  unwind_protect_cleanup
    round_to('nearest');
    if exponent ~= 0, rmpath(folder); end
  end_unwind_protect
end

% Octave has no function for this, so the observer library does it.
function round_to(direction)
  [~, ~] = stat(['/dev/null/silpil-round-' direction]);
end

% An array of short fractions has been computed exactly, so only its halves may round otherwise: to
% even.
function write_stand_ins(folder)
  if exist([folder '/round.m'], 'file'), return; end
  [~, ~] = mkdir(folder);
  for name = {'floor', 'ceil', 'fix', 'uint8', 'int8', 'uint16', 'int16', 'uint32', 'int32', 'round'}
    file = fopen([folder '/' name{1} '.m'], 'w');
    rounds = ~any(strcmp(name{1}, {'floor', 'ceil', 'fix'}));
    fprintf(file, ["function y = %s(x)\n" ...
                   "  if isa(x, 'double') && isreal(x)\n" ...
                   "    if any(builtin('fix', x(:) * 4096) ~= x(:) * 4096)\n" ...
                   "      x = x .* (1 + str2double(getenv('SIL_NUDGE')) * (abs(x) < 2^20));\n" ...
                   "    elseif %d\n" ...
                   "      x = x - sign(x) .* (rem(abs(x), 2) == 0.5) / 4;\n" ...
                   "    end\n" ...
                   "  end\n  y = builtin('%s', x);\nend\n"], name{1}, rounds, name{1});
    fclose(file);
  end
end
