function [power, excess] = detect_echoes(rx, taps, shift, guard, cells) %#codegen
% Mixes each channel (a column) down by `shift` cycles a sample, filters it and keeps every fourth
% sample. `excess` is the power above the mean of `cells` cells on either side, beyond `guard`.
n = size(rx, 1);
baseband = filter(taps, 1, rx .* exp(-2i * pi * shift * (0:n - 1).'), [], 1);
power = abs(baseband(4:4:end, :)).^2;

reach = guard + cells;
excess = zeros(size(power), 'like', power);
for channel = 1:size(power, 2)
    for k = reach + 1:size(power, 1) - reach
        noise = sum(power(k - reach:k - guard - 1, channel)) + sum(power(k + guard + 1:k + reach, channel));
        excess(k, channel) = max(power(k, channel) - noise / (2 * cells), 0);
    end
end
end
